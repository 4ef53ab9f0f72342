"""Teachers' grades in tables: beside their essays, or apart from them."""
