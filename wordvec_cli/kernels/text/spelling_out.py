from wordvec_cli.kernels.text.rewriting import spell_out as spell_out
