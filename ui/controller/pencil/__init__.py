"""The pencil: tools, erasing, undo, and the way between a screen's pixels and the page. Screens only draw and point."""
