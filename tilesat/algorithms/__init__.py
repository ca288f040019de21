"""The methods themselves, mostly compiled. They know arrays, and no instances or questions."""
