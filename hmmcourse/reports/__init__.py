"""What people read after grading: feedback pages, the status table and the class page."""
