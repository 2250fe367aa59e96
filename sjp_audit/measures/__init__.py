"""One module per audit: a model and cases in, a typed result out. None of it needs pytest."""
