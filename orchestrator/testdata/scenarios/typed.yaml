model: custom/unused
presets: {extractor: }
roles:
  extractor: {output: {quote: string}}
tasks: [{title: Quote it, role: extractor}]
