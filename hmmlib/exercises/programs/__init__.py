"""Code exercises: what each function must return, and how a returned value is judged."""
