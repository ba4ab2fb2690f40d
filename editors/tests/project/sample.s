sample:
  image_sample_b v[3:6], v[0:2], s[0:7], s[8:11] dmask:0x7 tfe d16
  s_endpgm
