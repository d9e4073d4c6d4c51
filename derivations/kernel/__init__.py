"""What a proof is: rules, steps, lemmas and replay, with the few rules that every subject uses."""
