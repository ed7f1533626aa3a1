"""A tablet's browser as a screen. It only draws and passes input on: `tablets` joins it to the controller."""
