presets:
  w:
    protocol: plain
    script:
      - "r[[task_id]]"
roles:
  w:
default_role: w
tasks:
  - title: T1
  - title: T2
  - title: T3
  - title: T4
  - title: T5
  - title: T6
  - title: T7
  - title: T8
  - title: T9
  - title: T10
  - title: T11
  - title: T12
  - title: T13
  - title: T14
  - title: T15
  - title: T16
  - title: T17
  - title: T18
  - title: T19
  - title: T20
  - title: T21
  - title: T22
  - title: T23
  - title: T24
  - title: T25
  - title: T26
  - title: T27
  - title: T28
  - title: T29
  - title: T30
  - title: T31
  - title: T32
  - title: T33
  - title: T34
  - title: T35
  - title: T36
  - title: T37
  - title: T38
  - title: T39
  - title: T40
  - title: T41
  - title: T42
  - title: T43
  - title: T44
  - title: T45
  - title: T46
  - title: T47
  - title: T48
  - title: T49
  - title: T50
  - title: T51
  - title: T52
  - title: T53
  - title: T54
  - title: T55
