# Why each survivor of the default sample survives, by its key. The labels are model-labelled.
#   equivalent: it changes no behavior.   outside: the spec does not fix what it changes.   missed: it breaks the spec.

# jps
"b5ebd28a62": {equivalent: "A record becomes changeable or positional, and is used as before."}
"1d325248db": {equivalent: "A record becomes changeable or positional, and is used as before."}
"e344e286f2": {equivalent: "A record becomes changeable or positional, and is used as before."}
"de3c85288e": {equivalent: "A record becomes changeable or positional, and is used as before."}
"e035c9adb0": {equivalent: "A record becomes changeable or positional, and is used as before."}
"750e05ab6f": {equivalent: "A record becomes changeable or positional, and is used as before."}
"fd2ca4c5d3": {equivalent: "A record becomes changeable or positional, and is used as before."}
"9099c671ff": {equivalent: "It drops a cache."}
"32cbf45529": {equivalent: "The two tests agree on members of an enum."}
"249baa6277": {equivalent: "More rules are tested than need be, with the same result."}
"70b84137ef": {equivalent: "More rules are tested than need be, with the same result."}
"c273854133": {equivalent: "A quick test is skipped, and the full one gives the same answer."}
"8c751d76d4": {outside: "It changes where a limit lies, and limits are each implementation's own."}
"db6019a4ba": {outside: "It changes where a limit lies, and limits are each implementation's own."}
"cbd78a12f9": {outside: "It changes where a limit lies, and limits are each implementation's own."}
"0e8c191fff": {outside: "It changes where a limit lies, and limits are each implementation's own."}
"6cdd35b554": {outside: "It changes where a limit lies, and limits are each implementation's own."}
"3594306a76": {outside: "It changes where a limit lies, and limits are each implementation's own."}
"2e715471fe": {outside: "It changes the wording, the place or the number of diagnostics."}
"304a3bbb42": {outside: "It changes the wording, the place or the number of diagnostics."}
"a969f528dc": {outside: "It changes the wording, the place or the number of diagnostics."}
"2612952c7f": {outside: "It changes the wording, the place or the number of diagnostics."}
"7427a2a1a2": {outside: "It changes the wording, the place or the number of diagnostics."}
"7cf2177421": {outside: "It changes the wording, the place or the number of diagnostics."}
"811f7b9563": {outside: "It changes the wording, the place or the number of diagnostics."}
"2dbe4a7ba4": {outside: "It changes the wording, the place or the number of diagnostics."}
"56d790f0e6": {outside: "It changes the wording, the place or the number of diagnostics."}
"c77199d877": {outside: "It changes the overlap advisory, which is not normative."}
"e56fcfcb1d": {outside: "It changes the overlap advisory, which is not normative."}
"eb3ea1a4d5": {outside: "It changes the overlap advisory, which is not normative."}
"b8a8c8caa4": {outside: "It changes the overlap advisory, which is not normative."}
"2da8fca236": {outside: "It changes the overlap advisory, which is not normative."}
"216ced2e66": {outside: "It changes the overlap advisory, which is not normative."}
"3d032e4b9c": {outside: "It changes the overlap advisory, which is not normative."}
"0f8edc8178": {outside: "It changes the overlap advisory, which is not normative."}
"0827af302d": {outside: "It changes the overlap advisory, which is not normative."}
"cd0254c618": {outside: "It changes the overlap advisory, which is not normative."}
"82cae0eb04": {outside: "It changes the overlap advisory, which is not normative."}
"b1c482fba3": {outside: "It changes the overlap advisory, which is not normative."}
"24d8df15d4": {outside: "It changes the overlap advisory, which is not normative."}
"0583d57598": {outside: "It changes the overlap advisory, which is not normative."}
"b86391644c": {outside: "It changes the overlap advisory, which is not normative."}
"8ed3ad54dd": {outside: "It changes a part of the library's interface that no conformance class has."}
"f55d8a9b34": {outside: "It changes a part of the library's interface that no conformance class has."}
"d0aaf649ce": {outside: "It changes a part of the library's interface that no conformance class has."}
"a03f718d77": {outside: "It changes a part of the library's interface that no conformance class has."}
"13095a9cfb": {outside: "It changes a part of the library's interface that no conformance class has."}
"8f7426070a": {outside: "It changes a part of the library's interface that no conformance class has."}
