"""The menus, each made afresh from the present state as a plain value."""
