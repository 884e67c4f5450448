"""One module per command. Each has a Typer `app`, which joins the main one."""
