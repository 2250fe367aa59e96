"""The one path from texts to checked probabilities in the task's label order."""
