# What pins each MUST of harness. The labels are model-labelled.
- section: Harness
  digest: 2fdab4c2
  about: the keywords
  unobservable: It mentions the keyword and requires nothing itself.
- section: 1
  digest: 40a5d4d2
  about: what the document is for
  unobservable: It mentions the keyword and requires nothing itself.
- section: 3
  digest: 67152787
  about: each transmission takes one path
  cases:
    - harness/001-inbound-new-session
    - harness/002-inbound-existing-session
    - harness/003-inbound-signal-resume
    - harness/011-stateless-mode-no-session
  laws: [path-fits-the-mode]
- section: 3.0
  digest: 4f123cea
  about: a stateless harness takes no sessioned path
  cases: [harness/011-stateless-mode-no-session, harness/002-stateless-ignores-a-session-id]
  laws: [path-fits-the-mode, session-id-follows-the-mode]
- section: 3.0
  digest: 58bbb0a0
  about: a sessioned one is never stateless
  cases: [harness/601-each-new-session-is-its-own]
  laws: [path-fits-the-mode, session-id-follows-the-mode]
- section: 3.3
  digest: 2e1ed908
  about: a signal stays in its session
  cases: ["harness/600-a-signal-stays-in-its-session::sessioned"]
- section: 3.4
  digest: b612eff8
  about: each transmission takes one path
  cases:
    - harness/001-inbound-new-session
    - harness/002-inbound-existing-session
    - harness/003-inbound-signal-resume
    - harness/011-stateless-mode-no-session
  laws: [path-fits-the-mode]
- section: 5
  digest: ee714631
  about: each outcome is handled
  cases: [harness/004-outcome-completed, harness/005-outcome-errored, harness/006-outcome-suspended]
- section: 5.3
  digest: 6a4e625a
  about: a suspended turn does not block
  cases: [harness/006-outcome-suspended, harness/600-a-signal-stays-in-its-session]
- section: 6
  digest: 7c0329b6
  about: each pause can get its signal
  cases:
    - harness/007-signal-coordinator-roundtrip
    - harness/500-a-signal-picks-among-paused-turns
    - harness/600-a-signal-stays-in-its-session
  laws: [suspended-turn-is-subscribed]
- section: 8.1
  digest: 33ee78b0
  about: stateless mode leaves the store alone
  cases: [harness/011-stateless-mode-no-session, "harness/600-a-signal-stays-in-its-session::stateless"]
