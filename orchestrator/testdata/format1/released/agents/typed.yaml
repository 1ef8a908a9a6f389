presets:
  writer:
    script:
      - "Here it is: {\"cups\": 2} I hope that helps."
      - "{\"cups\": 2,}"
      - "{\"cups\": 2}"
roles:
  writer: {output: {cups: integer}}
tasks:
  - {title: Draft, role: writer}
