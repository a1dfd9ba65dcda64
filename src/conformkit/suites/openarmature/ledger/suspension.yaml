# What pins each MUST of suspension. The labels are model-labelled.
- section: Suspension
  digest: 2fdab4c2
  about: the keywords
  unobservable: It mentions the keyword and requires nothing itself.
- section: 3
  digest: f93b2f00
  about: suspending ends the node
  cases: ["suspension/600-suspending-ends-the-node::its_update_is_ignored"]
- section: 3
  digest: 8b0f0939
  about: a resume goes on after it
  cases: [suspension/001-basic-suspend-resume, "suspension/602-where-a-resume-goes-on::to_a_second_pause"]
- {section: 3, digest: d580864a, about: it has a suspended event, cases: [suspension/010-suspend-observability-event]}
- section: 3
  digest: d53a9b24
  about: the outcome is suspended
  cases: [suspension/001-basic-suspend-resume, "suspension/600-suspending-ends-the-node::middleware_lets_it_through"]
- section: 3
  digest: 02d411c5
  about: a node that is not marked runs again
  cases: [suspension/601-a-node-that-runs-again, "suspension/603-inside-a-fan-out::or_runs_it_anew"]
- section: 3
  digest: d541efaf
  about: such a node can be run again
  unobservable: "It binds an application, and no implementation."
- {section: 3, digest: 2e24dada, about: the mechanism is written down, unobservable: It asks for documentation.}
- section: 3
  digest: d40e0b4e
  about: "middleware does not catch a suspension, nor does the spec's own"
  cases:
    - suspension/600-suspending-ends-the-node::middleware_lets_it_through
- section: 3
  digest: 7e2689e6
  about: user code does not catch a suspension
  unobservable: "It binds an application, and no implementation."
- section: 6
  digest: 2cd5c754
  about: an invalid payload is refused
  cases: [suspension/003-suspend-payload-invalid-schema, suspension/001-resume-once]
- section: 6
  digest: 3b6f0683
  about: an invalid payload is refused
  cases: [suspension/003-suspend-payload-invalid-schema, suspension/001-resume-once]
- section: 7
  digest: 6b0380b2
  about: the steps of a resume
  cases:
    - suspension/001-basic-suspend-resume
    - suspension/002-suspend-payload-merge
    - suspension/004-resume-invalid-record
    - suspension/001-resume-once
    - suspension/601-a-node-that-runs-again
    - suspension/602-where-a-resume-goes-on
    - suspension/900-a-pause-two-levels-down
    - suspension/901-an-empty-value-overwrites
- section: 7
  digest: 032e316c
  about: a resume's initial state is not relied on
  unobservable: "It binds an application, and no implementation."
- section: 8.2
  digest: 615eff78
  about: no suspension under collect
  cases:
    - suspension/007-suspend-in-fan-out-collect-rejected
    - suspension/603-inside-a-fan-out::collect_forbids_it_at_any_depth
- {section: 8.4, digest: 8ee9bd8d, about: the mechanism is written down, unobservable: It asks for documentation.}
- section: 8.4
  digest: 705b3914
  about: middleware does not suspend
  unobservable: "It binds an application, and no implementation."
- section: 8.4
  digest: cdea8799
  about: "if it tries, that is an error"
  cases:
    - suspension/015-suspend-in-middleware-rejected
    - suspension/600-suspending-ends-the-node::middleware_may_not_suspend_after_it
- {section: 8.6, digest: 88322a8e, about: a failed save fails the suspension, cases: [suspension/002-suspend-is-atomic]}
- {section: 8.6, digest: 041a4242, about: and leaves no pause, cases: [suspension/002-suspend-is-atomic]}
- section: 8.7
  digest: 525ddaae
  about: a harness does not block on a suspended turn
  cases:
    - harness/006-outcome-suspended
    - harness/600-a-signal-stays-in-its-session
- {section: History, digest: 07cb3e9a, about: a past change, unobservable: It is part of the change history.}
