models:
  main:
    provider: openai
    model: priced
    base_url: http://127.0.0.1:39411/v1
    retries: 0
    max_output_tokens: 10
    price: {input: 0, output: 25000}
presets:
  payer: {model: main, protocol: plain}
roles:
  payer:
default_role: payer
tasks:
  - {title: "Outline [[input.topic]]"}
  - {title: "Draft [[input.topic]]"}
