"""Site rules in the `passwordrules` syntax, and pipelines conditioned on them.

`parser` reads the text into `rules.Rules`, and `check` tests passwords against them.
`conditioning` then makes one of three kinds of `condition.Condition`:

- `counted` expands the pipeline into `layouts` and follows each through the `automaton`: forwards
  over its words (`openings`) and backwards over its last characters (`endings`).
- `listed` holds every allowed password.
- `measured` draws and checks.
"""
