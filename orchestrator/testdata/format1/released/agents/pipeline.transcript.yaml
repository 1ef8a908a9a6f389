format: 1
agent: pipeline.yaml
turns:
  - preset: w
    task: 1
    key: 70809e91084804a2026b
    reply: r1
  - preset: w
    task: 2
    key: 803a11bfb9bfbc97f1ba
    reply: r2
  - preset: w
    task: 3
    key: e9dc0f0e322552129a7e
    reply: r3
  - preset: w
    task: 4
    key: 791795533ee21a53f061
    reply: r4
  - preset: w
    task: 5
    key: 4f967cdede8a7b5d6271
    reply: r5
  - preset: w
    task: 6
    key: 3821eef2026ba2c0f60f
    reply: r6
  - preset: w
    task: 7
    key: 377eb82040f254cf0e7e
    reply: r7
  - preset: w
    task: 8
    key: 214be95c4ddaa970b8c4
    reply: r8
  - preset: w
    task: 9
    key: 4f2f020f1b0c25251125
    reply: r9
  - preset: w
    task: 10
    key: a70199b5dcf6ed0d7759
    reply: r10
  - preset: w
    task: 11
    key: f8e790788f59029703cf
    reply: r11
  - preset: w
    task: 12
    key: 053226f006b49ca315ea
    reply: r12
  - preset: w
    task: 13
    key: d24dbb1ad9ec8f1a36ac
    reply: r13
  - preset: w
    task: 14
    key: 7030b600e687e4554208
    reply: r14
  - preset: w
    task: 15
    key: 040fbcc78352ab2e4c22
    reply: r15
  - preset: w
    task: 16
    key: 516168a0b7e76f3b5806
    reply: r16
  - preset: w
    task: 17
    key: 2163ce88af7795cfbc5f
    reply: r17
  - preset: w
    task: 18
    key: 2d08c9e2a99b87986417
    reply: r18
  - preset: w
    task: 19
    key: 34cea2c1e61347a6efb2
    reply: r19
  - preset: w
    task: 20
    key: 4ac8893e070856dde23e
    reply: r20
  - preset: w
    task: 21
    key: 95db4dee99ac15215144
    reply: r21
  - preset: w
    task: 22
    key: 3cb5badfb1cf913cf056
    reply: r22
  - preset: w
    task: 23
    key: 3c6ea25af6bd784b010e
    reply: r23
  - preset: w
    task: 24
    key: 419cfe46f966d2dbcdc2
    reply: r24
  - preset: w
    task: 25
    key: 8724382120cb06fc3a63
    reply: r25
  - preset: w
    task: 26
    key: 7318a51d82466f655d38
    reply: r26
  - preset: w
    task: 27
    key: 9c9f65b223537ce1ab00
    reply: r27
  - preset: w
    task: 28
    key: f5e3898edacea4f77f67
    reply: r28
  - preset: w
    task: 29
    key: c0ba4a73c12f0a8b63f1
    reply: r29
  - preset: w
    task: 30
    key: a2b7e515e430d7f6ae90
    reply: r30
  - preset: w
    task: 31
    key: 60fe5d8e8a9ff4ae84e7
    reply: r31
  - preset: w
    task: 32
    key: b78c7c14d0749b7c0fc2
    reply: r32
  - preset: w
    task: 33
    key: f9a5ecafc385e0a2ed26
    reply: r33
  - preset: w
    task: 34
    key: 9b6036498b017d703baf
    reply: r34
  - preset: w
    task: 35
    key: eb6e9bf28758e8e22408
    reply: r35
  - preset: w
    task: 36
    key: 13a09e0b924346dc8261
    reply: r36
  - preset: w
    task: 37
    key: 8b9790be5a1c62cf1dc3
    reply: r37
  - preset: w
    task: 38
    key: 93b440204ffff7cb08fc
    reply: r38
  - preset: w
    task: 39
    key: 010e64343e96e2dd4810
    reply: r39
  - preset: w
    task: 40
    key: f062aec1694ed1213669
    reply: r40
  - preset: w
    task: 41
    key: 293ace1f9e95a670005c
    reply: r41
  - preset: w
    task: 42
    key: 00130dda7cc54e0d1aa5
    reply: r42
  - preset: w
    task: 43
    key: 79ff3ad585814f01c04d
    reply: r43
  - preset: w
    task: 44
    key: c4079acf05278f486d5f
    reply: r44
  - preset: w
    task: 45
    key: a0107c6b5f150d80df5a
    reply: r45
  - preset: w
    task: 46
    key: 67cd2762377813bb95a0
    reply: r46
  - preset: w
    task: 47
    key: b675b7feb2ca267cc010
    reply: r47
  - preset: w
    task: 48
    key: 5877c3757e14a4b5165f
    reply: r48
  - preset: w
    task: 49
    key: e6d31f9e6dd4d1c21043
    reply: r49
  - preset: w
    task: 50
    key: 193d9308cde827a2bc69
    reply: r50
  - preset: w
    task: 51
    key: 65ba0639d46fd36907e7
    reply: r51
  - preset: w
    task: 52
    key: 54495388d85de6addfe1
    reply: r52
  - preset: w
    task: 53
    key: 7237e9b5a5ea806fb95e
    reply: r53
  - preset: w
    task: 54
    key: 908738b7dc80e486a16a
    reply: r54
  - preset: w
    task: 55
    key: ae0abfdbb91a56c61d75
    reply: r55
expect:
  status: done
  answer: r55
  tasks:
    - {id: 1, status: done, attempts: 1}
    - {id: 2, status: done, attempts: 1}
    - {id: 3, status: done, attempts: 1}
    - {id: 4, status: done, attempts: 1}
    - {id: 5, status: done, attempts: 1}
    - {id: 6, status: done, attempts: 1}
    - {id: 7, status: done, attempts: 1}
    - {id: 8, status: done, attempts: 1}
    - {id: 9, status: done, attempts: 1}
    - {id: 10, status: done, attempts: 1}
    - {id: 11, status: done, attempts: 1}
    - {id: 12, status: done, attempts: 1}
    - {id: 13, status: done, attempts: 1}
    - {id: 14, status: done, attempts: 1}
    - {id: 15, status: done, attempts: 1}
    - {id: 16, status: done, attempts: 1}
    - {id: 17, status: done, attempts: 1}
    - {id: 18, status: done, attempts: 1}
    - {id: 19, status: done, attempts: 1}
    - {id: 20, status: done, attempts: 1}
    - {id: 21, status: done, attempts: 1}
    - {id: 22, status: done, attempts: 1}
    - {id: 23, status: done, attempts: 1}
    - {id: 24, status: done, attempts: 1}
    - {id: 25, status: done, attempts: 1}
    - {id: 26, status: done, attempts: 1}
    - {id: 27, status: done, attempts: 1}
    - {id: 28, status: done, attempts: 1}
    - {id: 29, status: done, attempts: 1}
    - {id: 30, status: done, attempts: 1}
    - {id: 31, status: done, attempts: 1}
    - {id: 32, status: done, attempts: 1}
    - {id: 33, status: done, attempts: 1}
    - {id: 34, status: done, attempts: 1}
    - {id: 35, status: done, attempts: 1}
    - {id: 36, status: done, attempts: 1}
    - {id: 37, status: done, attempts: 1}
    - {id: 38, status: done, attempts: 1}
    - {id: 39, status: done, attempts: 1}
    - {id: 40, status: done, attempts: 1}
    - {id: 41, status: done, attempts: 1}
    - {id: 42, status: done, attempts: 1}
    - {id: 43, status: done, attempts: 1}
    - {id: 44, status: done, attempts: 1}
    - {id: 45, status: done, attempts: 1}
    - {id: 46, status: done, attempts: 1}
    - {id: 47, status: done, attempts: 1}
    - {id: 48, status: done, attempts: 1}
    - {id: 49, status: done, attempts: 1}
    - {id: 50, status: done, attempts: 1}
    - {id: 51, status: done, attempts: 1}
    - {id: 52, status: done, attempts: 1}
    - {id: 53, status: done, attempts: 1}
    - {id: 54, status: done, attempts: 1}
    - {id: 55, status: done, attempts: 1}
recorded_with:
  presets.w.model: script 8ad3dd6e5be6fc49c8d1
  presets.w.setup: 'protocol: plain'
  roles: w
  tasks.1: T1
  tasks.2: T2
  tasks.3: T3
  tasks.4: T4
  tasks.5: T5
  tasks.6: T6
  tasks.7: T7
  tasks.8: T8
  tasks.9: T9
  tasks.10: T10
  tasks.11: T11
  tasks.12: T12
  tasks.13: T13
  tasks.14: T14
  tasks.15: T15
  tasks.16: T16
  tasks.17: T17
  tasks.18: T18
  tasks.19: T19
  tasks.20: T20
  tasks.21: T21
  tasks.22: T22
  tasks.23: T23
  tasks.24: T24
  tasks.25: T25
  tasks.26: T26
  tasks.27: T27
  tasks.28: T28
  tasks.29: T29
  tasks.30: T30
  tasks.31: T31
  tasks.32: T32
  tasks.33: T33
  tasks.34: T34
  tasks.35: T35
  tasks.36: T36
  tasks.37: T37
  tasks.38: T38
  tasks.39: T39
  tasks.40: T40
  tasks.41: T41
  tasks.42: T42
  tasks.43: T43
  tasks.44: T44
  tasks.45: T45
  tasks.46: T46
  tasks.47: T47
  tasks.48: T48
  tasks.49: T49
  tasks.50: T50
  tasks.51: T51
  tasks.52: T52
  tasks.53: T53
  tasks.54: T54
  tasks.55: T55
