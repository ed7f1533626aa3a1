"""What every screen is drawn with: colours, text, icons, buttons, scrolling and typing."""
