# What pins each MUST of harness-chat. The labels are model-labelled.
- section: Harness — Chat
  digest: 2fdab4c2
  about: the keywords
  unobservable: It mentions the keyword and requires nothing itself.
- section: 1
  digest: 3be36b00
  about: each turn has a session
  cases: [harness-chat/002-multi-turn-conversation]
  laws: [session-id-follows-the-mode]
- section: 3.1
  digest: 4c2d71ff
  about: a message is checked before any load
  cases: [harness-chat/010-error-chat-message-shape-invalid, harness-chat/600-what-send-refuses]
- section: 3.1
  digest: 3cd75432
  about: what is checked
  cases:
    - harness-chat/010-error-chat-message-shape-invalid
    - harness-chat/001-replies-are-cut-by-index
    - harness-chat/600-what-send-refuses
- section: 3.1
  digest: 0e27f73e
  about: the category of a malformed message
  cases: [harness-chat/010-error-chat-message-shape-invalid, harness-chat/600-what-send-refuses]
- section: 4
  digest: c342f2fb
  about: another field of that name must go
  unobservable: "It binds an application, and no implementation."
- section: 5.1
  digest: 9138aea6
  about: the session id is not empty
  cases: ["harness-chat/600-what-send-refuses::an_empty_session_id"]
- section: 5.1
  digest: 1b22dcc7
  about: a message is checked before any load
  cases: [harness-chat/010-error-chat-message-shape-invalid, harness-chat/600-what-send-refuses]
- section: 5.2
  digest: b7f51801
  about: the replies are only the new messages
  cases: [harness-chat/002-multi-turn-conversation, "harness-chat/601-the-tail-of-a-turn::none_is_no_error"]
- section: 5.2
  digest: 36fc8483
  about: the replies are only the new messages
  cases: [harness-chat/002-multi-turn-conversation, "harness-chat/601-the-tail-of-a-turn::none_is_no_error"]
- section: 5.3
  digest: 735dd2fb
  about: a session has one turn at a time
  cases: [harness-chat/603-one-turn-at-a-time]
- section: 6
  digest: 95fc1991
  about: a message is no signal
  cases: ["harness-chat/601-the-tail-of-a-turn::pending_messages_leave_out_the_history"]
  laws: [send-is-no-signal]
- {section: 7, digest: 9e925647, about: replies are cut by index, cases: [harness-chat/001-replies-are-cut-by-index]}
- {section: 7, digest: d9821314, about: and keep their order, cases: [harness-chat/003-multi-message-tool-loop]}
- section: 7
  digest: f3769b32
  about: no reply is no error
  cases: ["harness-chat/601-the-tail-of-a-turn::none_is_no_error"]
- section: 8.1
  digest: 9804d021
  about: pending messages are the tail
  cases:
    - harness-chat/005-suspend-with-pending-message
    - harness-chat/601-the-tail-of-a-turn::pending_messages_leave_out_the_history
- section: 8.1
  digest: 3145fa92
  about: they have no hook of their own
  unobservable: A run cannot show that an engine has no further hook.
- section: 8.2
  digest: 8502eca5
  about: a listener can subscribe
  cases: [harness-chat/006-suspend-resume-listener, harness-chat/002-a-listener-hears-a-failure]
- section: 10.1
  digest: a74b70a4
  about: an error that ends the conversation
  cases: [harness-chat/007-error-session-terminating, "harness-chat/602-the-bucket-of-each-error::a_failed_save"]
- section: 10.2
  digest: f1f65983
  about: one that is worth a retry
  cases: [harness-chat/008-error-retryable-transient, "harness-chat/602-the-bucket-of-each-error::a_rate_limit"]
- section: 10.3
  digest: cc455fd9
  about: one that the user can mend tells why
  cases: [harness-chat/009-error-user-correctable, "harness-chat/602-the-bucket-of-each-error::an_invalid_response"]
