# The survivors of the default sample, by key. The labels are model-labelled.
#   equivalent: it changes no behavior.
#   outside: it changes only what the prose leaves free, or recommends.
#   breaks: it breaks the spec. A built-in case has killed it since, unless `open` says why none can.

# armature/_delivery.py
"e90c391f4d": {breaks: A drain's timeout leaves the observer at work (graph-engine §6).}

# armature/_http/delays.py
"6173f71995": {outside: A header that the spec does not name.}

# armature/_http/endpoint.py
"a33db0d43c": {outside: How long the rest of a finished stream is read.}
"83e90b1f4b": {outside: The wording of a message.}
"6758ef65cf": {breaks: A failure whose body is an array loses its category (§8.1.3).}
"b9e701750d": {outside: Striking a key from a message is our own caution.}

# armature/_http/extras.py
"fde8db1113": {breaks: "An extra that is a list, beside a managed scalar, is not refused as invalid (§6)."}

# armature/_http/failures.py
"2c83ef537b": {outside: "A header that the spec does not name, heard as if it were absent."}

# armature/_migrations.py
"a90fd213b3": {outside: Whether a record has slots.}

# armature/_records.py
"f9d7c6f4d8": {outside: Extras as keywords. Their container still works.}

# armature/checkpoint/_journal.py
"4370d40ef6": {outside: Only the SQL stores ask what has changed.}
"fbb3eb804d": {outside: "What `==` says of two records."}
"249fff27fb": {outside: "What `==` says of two records."}
"879d32279c": {equivalent: Two types are equal only if they are the same.}
"9f40fe861b": {outside: Which kind of sequence a record holds.}

# armature/checkpoint/records.py
"0b4f75d714": {outside: The status in a summary is our own feature.}
"f486a8204b": {outside: Whether a record other than a state can be changed.}
"d6f5e5daec": {outside: Whether a record can be hashed.}
"13cc246ba3": {outside: "The filter of `list` is the implementation's (§10.1)."}

# armature/context.py
"e95e969899": {outside: Whether a record other than a state can be changed.}

# armature/errors.py
"fb63484281": {outside: Whether a record other than a state can be changed.}
"92456b343e": {outside: Which failures are mistakes in the program is our own rule.}

# armature/events.py
"29a8a28219": {outside: Whether a record other than a state can be changed.}
"fad85c3d27": {outside: Whether a record other than a state can be changed.}
"b6663d9b5c": {outside: Whether a record has slots.}
"93cbc11cf6": {outside: Whether a record other than a state can be changed.}

# armature/graph/blueprint.py
"a7d13162af": {outside: Whether a constructor's arguments may be positional.}
"b06a0a0db3": {outside: Whether a record has slots.}

# armature/graph/branches.py
"e4401e5db1": {outside: Whether a record has slots.}
"75ee86cb58": {outside: "What `==` says of two nodes."}
"f36512826c":
  breaks: "A pause loses the finished branches, or keeps them for a node that runs anew (suspension §8.3)."
"e71201cc60": {breaks: "The branches' lists are joined under `last_write_wins` (§11.4)."}

# armature/graph/builder.py
"71a557cab3": {outside: The refusal of a state class that is no model.}
"ec20836f9f":
  breaks: A pause in a store of its own has no completed positions (suspension §3).
  open: No channel holds a paused record's positions.

# armature/graph/compiled.py
"d330dcc655": {outside: Recovery by another worker is our own feature.}

# armature/graph/execution.py
"4f685182c1": {equivalent: Every other kind of node sorts before `subgraph`.}
"73873c7dfc": {outside: Whether a record other than a state can be changed.}
"a4d84996ed": {breaks: Retry counts from 1 at every node but the first (§6).}
"436a6e4a54": {equivalent: The strings are interned.}
"38fa2908b6": {breaks: No save follows a failed merge or edge (pipeline-utilities §10.3).}

# armature/graph/fan_out.py
"f353080f6f": {breaks: A degraded instance's null fails the fan-in (§9.3).}

# armature/graph/functions.py
"0f37431b9f": {outside: Nodes that are not async are our own feature.}

# armature/graph/invocation.py
"d75445bdc2": {outside: An invocation's status in the ledger is our own feature.}
"fae124a232": {outside: Recovery by another worker is our own feature.}
"ce864f2a07": {equivalent: The only other kind sorts later.}
"1d22ba43c5": {outside: How long a store keeps an answered pause.}
"654d53651c": {outside: Recovery by another worker is our own feature.}
"3ea5eab105": {outside: The place that a warning names.}

# armature/graph/outcomes.py
"137f3515f4": {outside: Whether a record has slots.}

# armature/graph/persistence.py
"b2f2329224": {outside: Joining a resumed turn with later ones is our own feature.}
"51dc3ee339": {outside: Joining a resumed turn with later ones is our own feature.}
"93310b8248": {outside: Joining a resumed turn with later ones is our own feature.}
"f662e81b2e": {outside: Joining a resumed turn with later ones is our own feature.}
"99cb99089b": {outside: Joining a resumed turn with later ones is our own feature.}
"625bf8f106": {outside: Joining a resumed turn with later ones is our own feature.}
"85f6ad83ed": {outside: Joining a resumed turn with later ones is our own feature.}
"9390353418": {outside: Joining a resumed turn with later ones is our own feature.}
"dde4816aef": {outside: Joining a resumed turn with later ones is our own feature.}
"729797ce66": {outside: Sessions §10 has no category for a session that does not fit the graph's state.}

# armature/graph/recording.py
"57be792c9a": {breaks: "Nested fan-outs in a branch crash under a checkpointer (§10.3, §11.9)."}

# armature/graph/reducers.py
"f2c0871556": {outside: Whether a record other than a state can be changed.}

# armature/graph/resumption.py
"4e22ee4e76": {outside: Whether a record other than a state can be changed.}
"1d63a0ccbd": {outside: Following an invocation to its successor is our own feature.}
"1721a43be8":
  breaks: The wrong error for a run that died before its first save (§10.4).
  open: A case can only crash after a save.
"b1067d29c6":
  breaks: A run that died before its first save is resumed (§10.4).
  open: A case can only crash after a save.
"f22a9180c4": {outside: Recovery by another worker is our own feature.}
"bdc6815549":
  breaks: "A run that crashed after its signal cannot be resumed (§10.4, suspension §7)."
  open: "A case crashes by a failed save, and no worker dies of that."
"522aec0637": {outside: Recovery by another worker is our own feature.}
"6cbdd1ce56": {outside: An invocation's status in the ledger is our own feature.}
"a2aeeb9849":
  breaks: An equal version is refused from a store that is bound to the class (§10.12.3).
  open: A case cannot ask for such a store.
"1ca72be0a9": {outside: Finding a pause by its signal is our own feature.}
"9482714737": {breaks: A pause with a session id and no session store cannot be resumed (suspension §7).}
"33e02d8229": {breaks: A payload for the outer graph is refused in a paused subgraph (suspension §6).}
"3c15525db4": {outside: A signal for one particular pause is our own feature.}
"0dfacbfd44":
  breaks: "A record that cannot be read is not `checkpoint_record_invalid` (§10.12.4)."
  open: No directive corrupts a record.

# armature/graph/state.py
"485e602412": {outside: Pydantic's validators.}
"5507cef17b": {outside: Which of Python's mappings an update may be.}
"0e2e3040c3": {outside: Pydantic's aliases.}

# armature/graph/subgraph.py
"203c034fe0": {outside: Whether a constructor's arguments may be positional.}

# armature/graph/turn_taking.py
"aff1510c95": {equivalent: Tasks are equal only if they are the same.}

# armature/llm/echoes.py
"c40812ea9d": {breaks: Part of an image that a server quotes reaches the spans (observability §5.5.5).}
"b0043b908a": {outside: How closely a quotation is searched for a scrap of an image.}
"ad93df72ba": {breaks: A failure that quotes an image loses its category (§7).}

# armature/llm/events.py
"07294311c3": {outside: Whether a constructor's arguments may be positional.}

# armature/llm/mappings/anthropic_stream.py
"23a4526c81": {outside: A delta on a block that cannot have one.}

# armature/llm/mappings/dialects.py
"aae71da2a7": {outside: "When to ask for `strict` is a SHOULD (§8.1.5)."}
"a41caeb600": {outside: Adapting a schema to Anthropic is our own option.}
"9c643ad8cb": {outside: Adapting a schema to Anthropic is our own option.}
"5667ab8650": {outside: Adapting a schema to Anthropic is our own option.}
"44658921bd": {outside: Adapting a schema to Anthropic is our own option.}
"3f3e585265": {outside: Adapting a schema to Anthropic is our own option.}
"af0056bc60": {outside: Adapting a schema to Anthropic is our own option.}
"7a738c4e46": {outside: Adapting a schema to Anthropic is our own option.}

# armature/llm/mappings/gemini.py
"5ce74da7ff": {breaks: Gemini's 403 without a status is an outage (§8.3.3).}
"69050c3836": {breaks: A thought's signature is not sent back to Gemini (§8.3.1.1).}
"0fe59fe707": {breaks: A part that holds only a signature fails the call (§8.3.2).}

# armature/llm/mappings/openai.py
"26e2ebd248": {outside: The name of a response format is the implementation's.}

# armature/llm/messages.py
"c7b86a50bd": {outside: Taking null for an empty content.}

# armature/llm/provider.py
"b7dc3c909b": {equivalent: "An overload, which the next definition replaces."}
"6580803855": {equivalent: "An overload, which the next definition replaces."}

# armature/llm/response.py
"44e98cb758": {outside: "A record's `repr`."}

# armature/llm/streams.py
"9c78dc1e12": {breaks: An error after the finish of a stream is swallowed (§8.3.6).}
"acf3b6da3b":
  breaks: A character that is split between two deltas spoils the token events (§6).
  open: An Observation cannot hold half a character.

# armature/llm/vendors.py
"e25e69667d": {outside: "How `ready()` probes."}
"b0daf4ff2a": {outside: Adapting a schema to Anthropic is our own option.}

# armature/llm/violations.py
"39ac654b29": {breaks: A union's member of another type is reported as violated (§7).}
"b9fe3eb292": {breaks: Unevaluated items are not reported (§7).}
"9769fd2c17": {breaks: Unevaluated items are reported at the wrong places (§7).}
"b97ce61d66": {breaks: Every other unevaluated item is not reported (§7).}
"0ef021f595": {breaks: A violation under an empty name can crash the description (§7).}

# armature/pipeline/retry.py
"c19b2f016d": {equivalent: The cap applies long before.}
"79884f3877": {breaks: Retry makes four attempts by default (§6.1).}
"63dfad9952":
  breaks: "A server's `x-should-retry: true` stops a retry (§6.1)."
  open: "The player always gives retry a backoff, which turns that header off."
"bc6a618da7": {breaks: Retry waits a second longer than its backoff (§6.1).}
"1ddfef7f95": {breaks: A node that runs again after a pause restarts its attempts (suspension §3).}
"80f986cd7a": {equivalent: Two places around one retry are equal only if they are the same.}

# armature/retrieval/chunks.py
"0c00a5064d": {equivalent: The list is never the longer one.}

# armature/retrieval/client.py
"894c89f2a2": {breaks: "`ready()` reports an outage as a model that is loading (§7, §8)."}
"20753b9cf5": {outside: Whether a base class can be constructed.}

# armature/retrieval/events.py
"c865d3ad34": {outside: Whether a record other than a state can be changed.}
"98bcb7aa6c": {outside: Whether a constructor's arguments may be positional.}
"5a55791a10": {outside: Whether a constructor's arguments may be positional.}
"36fe17a1cf": {outside: Whether a constructor's arguments may be positional.}
"1f231ec31f": {outside: "A record's `repr`."}
"d12edf0b8d": {outside: Whether a constructor's arguments may be positional.}
"8acbbdabae": {outside: Whether a constructor's arguments may be positional.}
"caaa72e350": {outside: Whether a constructor's arguments may be positional.}

# armature/retrieval/openai.py
"8601d07119": {outside: Whether a constructor's arguments may be positional.}

# armature/retrieval/responses.py
"de5b71b494": {outside: "A record's `repr`."}

# armature/retrieval/tei.py
"fada1078aa": {outside: "`refuse_truncation` is our own option."}

# armature/retrieval/validation.py
"bced9cd9c3": {outside: "A call whose input is no list, which is the caller's fault."}

# armature/retrieval/wire.py
"863b12f90d": {outside: Whether a record other than a state can be changed.}
"fe8075db42": {outside: Whether a record has slots.}
"250362e921": {outside: Whether a record other than a state can be changed.}
"d536cdd783": {outside: Whether a record has slots.}
"b932cd4b8e": {breaks: "An input gets another input's vector (§3, §4)."}
"cc89118df4": {outside: The wording of a message.}

# jps/admission.py
"2612952c7f": {outside: The wording of a message.}

# jps/annotations.py
"13095a9cfb":
  breaks: A filtered view miscounts the rules (§9.2).
  open: No conformance class tests a display.

# jps/carrier.py
"3594306a76":
  breaks: A document over the documented depth is admitted (§2.1).
  open: Each evaluator has its own limit.
"e035c9adb0": {outside: Whether a record other than a state can be changed.}
"c273854133": {equivalent: It only adds a pass that finds nothing.}
"2dbe4a7ba4": {outside: The wording of a message.}
"811f7b9563": {outside: The wording of a message.}
"8c751d76d4":
  breaks: Bytes that are not ASCII crash the reading of a document over 4 MiB (§2.1).
  open: Such a document may be over another evaluator's limit.
"db6019a4ba":
  breaks: Bytes that are not ASCII crash the reading of a document over 4 MiB (§2.1).
  open: Such a document may be over another evaluator's limit.
"a03f718d77":
  breaks: Numbers in parsed data are compared wrongly (§7.4).
  open: A case gives its documents as text.

# jps/diagnostics.py
"750e05ab6f": {outside: Whether a record other than a state can be changed.}
"304a3bbb42": {outside: The wording of a message.}

# jps/disposition.py
"fd2ca4c5d3": {outside: Whether a record other than a state can be changed.}
"de3c85288e": {outside: Whether a record other than a state can be changed.}

# jps/errors.py
"32cbf45529": {equivalent: The members of an enum are equal only if they are the same.}

# jps/evaluation_form.py
"8f7426070a": {outside: "The evaluation form need not be built, and the disposition is the same (§8.5)."}

# jps/index.py
"249baa6277": {equivalent: Without the sieves every rule is tested.}
"9f6057b44a": {breaks: The index drops a rule that escalates an unknown (§8).}
"a967d95c39": {breaks: The index drops a rule that escalates an unknown (§8).}
"70b84137ef": {equivalent: One such rule is as good as two.}
"cf747d16e2": {breaks: "A pack with many `not-equals` rules crashes (§8)."}
"e3b7369700": {breaks: The index drops rules that are true (§8).}
"588178b71d": {breaks: The index drops rules that are true (§8).}

# jps/overlaps.py
"63e62fe6e9": {outside: The check for overlaps is not normative (§3.3.1).}
"e56fcfcb1d": {outside: The check for overlaps is not normative (§3.3.1).}
"b1c482fba3": {outside: The check for overlaps is not normative (§3.3.1).}
"24d8df15d4": {outside: The check for overlaps is not normative (§3.3.1).}
"b8a8c8caa4": {outside: The check for overlaps is not normative (§3.3.1).}
"3d032e4b9c": {outside: The check for overlaps is not normative (§3.3.1).}
"c77199d877": {outside: The check for overlaps is not normative (§3.3.1).}

# jps/pack.py
"77353d9575": {breaks: A loaded pack cannot be evaluated (§8).}

# jps/program.py
"b5ebd28a62": {outside: Whether a record other than a state can be changed.}
"1d325248db": {outside: Whether a record other than a state can be changed.}
"6cdd35b554": {breaks: Nested conditions cost no work (§10).}
"cbd78a12f9":
  breaks: The documented limit on collections is not applied (§10).
  open: Each evaluator has its own limit.

# jps/shapes.py
"2e715471fe": {outside: How many faults are listed.}
"ba597bda9a": {breaks: "A condition without an `op` crashes the validator (§3.2)."}

# jps/structure.py
"9099c671ff": {equivalent: It is only a cache.}

# jps/truth_sets.py
"0583d57598": {outside: The check for overlaps is not normative (§3.3.1).}
"0827af302d": {outside: The check for overlaps is not normative (§3.3.1).}
"cd0254c618": {outside: The check for overlaps is not normative (§3.3.1).}
"82cae0eb04": {outside: The check for overlaps is not normative (§3.3.1).}
"3fa146c186": {outside: The check for overlaps is not normative (§3.3.1).}
"216ced2e66": {outside: The check for overlaps is not normative (§3.3.1).}
"b86391644c": {outside: The check for overlaps is not normative (§3.3.1).}
"0f8edc8178": {outside: The check for overlaps is not normative (§3.3.1).}
"eb3ea1a4d5": {outside: The check for overlaps is not normative (§3.3.1).}
"2da8fca236": {outside: The check for overlaps is not normative (§3.3.1).}

# jps/values.py
"826b1d7242": {breaks: An array in place of a string can crash the validator (§3.2).}
"56d790f0e6": {outside: The wording of a message.}
"0e8c191fff":
  breaks: An operand's values cost no work (§10).
  open: Each evaluator counts work in its own way.

# jps/versions.py
"e344e286f2": {outside: Whether a constructor's arguments may be positional.}
"4c55909f04": {breaks: The base profile admits 513 entries in a set (§4.1).}
"ffde5054b7": {breaks: The extended profile admits 33 strings in an annotation (§4.1).}
"d0aaf649ce": {outside: Narrowing what a reader supports is our own option.}
"63df86a8cb": {breaks: A reader of one version admits a pack of another (§11).}
