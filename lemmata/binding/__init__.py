"""From syntax trees to terms, through a table of what each name is."""
