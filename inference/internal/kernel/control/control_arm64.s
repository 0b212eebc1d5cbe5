#include "textflag.h"

TEXT ·Get(SB), NOSPLIT, $0-4
	MRS  FPCR, R0
	MOVW R0, ret+0(FP)
	RET

TEXT ·Set(SB), NOSPLIT, $0-4
	MOVWU value+0(FP), R0
	MSR   R0, FPCR
	RET
