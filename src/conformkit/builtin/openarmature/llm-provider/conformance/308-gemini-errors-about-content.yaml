spec_versions: {since: "0.121.0"}

mapping: gemini
call:
  operation: complete
  messages:
    - {role: user, content: [{type: image, media_type: image/png, source: {type: inline, base64_data: AAAA}}]}

cases:
  - name: a_rejected_image_under_a_status_of_permission
    mock_provider:
      responses:
        - {status: 403, body: {error: {code: 403, status: PERMISSION_DENIED, message: "Unsupported MIME type: image/png"}}}
    expected:
      raises: {category: provider_unsupported_content_block}

  - name: neither_the_code_nor_the_status_is_listed
    mock_provider:
      responses:
        - {status: 409, body: {error: {code: 409, status: ALREADY_EXISTS, message: It is under way.}}}
    expected:
      raises: {category: provider_unavailable}
