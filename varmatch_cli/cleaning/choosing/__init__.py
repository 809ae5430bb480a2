"""From samples to the rules and recipes of a mapping."""
