"""What the window is drawn with: text, icons, buttons, scrolling and typing."""
