state: {fields: {}}
entry: work
edges:
  - {from: work, to: END}
enable_metrics: true

cases:
  - name: counters_of_zero
    nodes:
      work: {calls_llm: {messages: &question [{role: user, content: Which city?}]}}
    mock_llm:
      - status: 200
        body:
          choices: [{message: {role: assistant, content: Oslo.}, finish_reason: stop}]
          usage: {prompt_tokens: 0, completion_tokens: 0, total_tokens: 0}
    expected:
      llm_spans:
        - attributes: {gen_ai.usage.input_tokens: 0, gen_ai.usage.output_tokens: 0}
      langfuse_trace:
        observations: [{children: [{usage: {input: 0, output: 0, total: 0}}]}]

  - name: one_tool_requested_twice
    nodes:
      work:
        calls_llm:
          messages: *question
          tools:
            - {name: locate, description: Finds a place., parameters: {type: object}}
            - {name: describe, description: Tells of a place., parameters: {type: object}}
    mock_llm:
      - status: 200
        body:
          choices:
            - finish_reason: tool_calls
              message:
                role: assistant
                content: ""
                tool_calls:
                  - {id: call-3, type: function, function: &locate {name: locate, arguments: "{}"}}
                  - {id: call-1, type: function, function: {name: describe, arguments: "{}"}}
                  - {id: call-2, type: function, function: *locate}
    expected:
      llm_spans:
        - attributes:
            openarmature.llm.output.tool_calls.count: 3
            openarmature.llm.output.tool_calls.names: [locate, describe, locate]
            openarmature.llm.output.tool_calls.ids: [call-3, call-1, call-2]

  - name: an_embedding_by_a_dated_model
    nodes:
      work: {calls_embed: {model: embed, input: [Oslo]}}
    mock_embedding:
      - status: 200
        body: {model: embed-2, data: [{index: 0, embedding: [0.5]}], usage: {prompt_tokens: 0, total_tokens: 0}}
    expected:
      span_tree:
        - children:
            - children: [{attributes: {gen_ai.request.model: embed, gen_ai.response.model: embed-2}}]
      langfuse_trace:
        observations: [{children: [{type: embedding, model: embed-2}]}]

  - name: a_ranking_by_a_dated_model
    nodes:
      work: {calls_rerank: {model: rerank, query: Oslo, documents: [Bergen]}}
    mock_rerank:
      - status: 200
        body:
          model: rerank-2
          results: [{index: 0, relevance_score: 0.5}]
          meta: {billed_units: {search_units: 0, input_tokens: 0}}
    expected:
      span_tree:
        - children:
            - children: [{attributes: {gen_ai.request.model: rerank, gen_ai.response.model: rerank-2}}]
      langfuse_trace:
        observations: [{children: [{type: retriever, model: rerank-2}]}]
