# Why each survivor of the default sample survives, by its key. The labels are model-labelled.
#   equivalent: it changes no behavior.   outside: the spec does not fix what it changes.   missed: it breaks the spec.
