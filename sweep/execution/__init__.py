"""Where trials run: one Worker class, in threads of this process or in Ray actors."""
