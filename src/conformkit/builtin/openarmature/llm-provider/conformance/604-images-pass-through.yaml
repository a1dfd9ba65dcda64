cases:
  - name: openai
    mock_provider:
      responses: [{body: {choices: [{message: {role: assistant, content: Snow.}, finish_reason: stop}]}}]
    call: &call
      operation: complete
      config: {max_tokens: 16}
      messages:
        - role: user
          content:
            # Decoding these bytes and encoding them again would give `QQ==`.
            - {type: image, media_type: image/webp, source: {type: inline, base64_data: QR==}, detail: low}
            - {type: image, media_type: image/png, source: {type: inline, base64_data: +/+/}}
            - {type: image, media_type: image/jpeg, source: {type: inline, base64_data: QUJD}}
            - {type: image, source: {type: url, url: &url "https://A.invalid:443/a/../%7eb c.png?z=1&a=å#top"}}
    expected_wire_request:
      model: test-model
      max_tokens: 16
      messages:
        - role: user
          content:
            - {type: image_url, image_url: {url: "data:image/webp;base64,QR==", detail: low}}
            - {type: image_url, image_url: {url: "data:image/png;base64,+/+/"}}
            - {type: image_url, image_url: {url: "data:image/jpeg;base64,QUJD"}}
            - {type: image_url, image_url: {url: *url}}

  - name: anthropic
    mapping: anthropic
    mock_provider:
      responses: [{body: {role: assistant, content: [{type: text, text: Snow.}], stop_reason: end_turn}}]
    call: *call
    expected_wire_request:
      model: claude-test
      max_tokens: 16
      messages:
        - role: user
          content:
            - {type: image, source: {type: base64, media_type: image/webp, data: QR==}}
            - {type: image, source: {type: base64, media_type: image/png, data: +/+/}}
            - {type: image, source: {type: base64, media_type: image/jpeg, data: QUJD}}
            - {type: image, source: {type: url, url: *url}}

  - name: gemini
    mapping: gemini
    mock_provider:
      responses: [{body: {candidates: [{content: {role: model, parts: [{text: Snow.}]}, finishReason: STOP}]}}]
    call: *call
    expected_wire_request:
      model: gemini-test
      generationConfig: {maxOutputTokens: 16}
      contents:
        - role: user
          parts:
            - inlineData: {mimeType: image/webp, data: QR==}
            - inlineData: {mimeType: image/png, data: +/+/}
            - inlineData: {mimeType: image/jpeg, data: QUJD}
            - fileData: {mimeType: <any-string>, fileUri: *url}
