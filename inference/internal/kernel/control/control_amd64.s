#include "textflag.h"

TEXT ·Get(SB), NOSPLIT, $0-4
	STMXCSR ret+0(FP)
	RET

TEXT ·Set(SB), NOSPLIT, $0-4
	LDMXCSR value+0(FP)
	RET
