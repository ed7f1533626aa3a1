"""What a review is made of on the screens: its commands and menus, past takes, and listening back."""
