"""Declared exercises on the staff's side: from a declaration to cells, and to marks."""
