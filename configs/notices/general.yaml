# The sentence of each notice, by its code. {name} is one of the notice's values, and {column} its
# column. `data.known` or `data.design=case-control` is a setting, which each host spells its own way.
message: "{text}"
component: "{text}"
skipped: "skipped {part}: {cause}"
