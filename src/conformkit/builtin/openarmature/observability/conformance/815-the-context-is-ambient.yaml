state: {fields: {}}
entry: idle
nodes:
  idle: {update: {}}
edges:
  - {from: idle, to: END}
read_context_everywhere: true

invocations:
  - caller_correlation_id: order-7
    caller_metadata: {tenant: acme}
    expected:
      context_reads:
        - {reader: middleware, correlation_id: order-7, metadata: {tenant: acme}}
        - {reader: observer, correlation_id: order-7, metadata: {tenant: acme}}
        - {reader: caller, correlation_id: null, metadata: {}}
  - caller_correlation_id: order-8
    expected:
      context_reads:
        - {reader: middleware, correlation_id: order-8, metadata: {}}
        - {reader: observer, correlation_id: order-8, metadata: {}}
        - {reader: caller, correlation_id: null, metadata: {}}
