"""Values, text, models, prompts and the scoring pipeline. It knows no file format or client."""
