--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: t.c, Line: 4, Column: 44 }
Function:        c
Args:
  - Callee:          f
    DebugLoc:        { File: t.c, Line: 0, Column: 0 }
  - String:          ' will not be inlined into '
  - Caller:          c
    DebugLoc:        { File: t.c, Line: 4, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Missed
Pass:            inline
Name:            NoDefinition
DebugLoc:        { File: t.c, Line: 4, Column: 44 }
Function:        c
Args:
  - Callee:          f
    DebugLoc:        { File: t.c, Line: 0, Column: 0 }
  - String:          ' will not be inlined into '
  - Caller:          c
    DebugLoc:        { File: t.c, Line: 4, Column: 0 }
  - String:          ' because its definition is unavailable'
...
--- !Analysis
Pass:            loop-vectorize
Name:            NonReductionValueUsedOutsideLoop
DebugLoc:        { File: t.c, Line: 2, Column: 63 }
Function:        a
Args:
  - String:          'loop not vectorized: '
  - String:          value that could not be identified as reduction is used outside the loop
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: t.c, Line: 2, Column: 27 }
Function:        a
Args:
  - String:          loop not vectorized
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: t.c, Line: 2, Column: 27 }
Function:        a
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '4'
  - String:          ' with run-time trip count'
...
--- !Passed
Pass:            loop-vectorize
Name:            Vectorized
DebugLoc:        { File: t.c, Line: 3, Column: 25 }
Function:        b
Args:
  - String:          'vectorized loop (vectorization width: '
  - VectorizationFactor: '4'
  - String:          ', interleaved count: '
  - InterleaveCount: '2'
  - String:          ')'
...
--- !Passed
Pass:            loop-unroll
Name:            PartialUnrolled
DebugLoc:        { File: t.c, Line: 3, Column: 25 }
Function:        b
Args:
  - String:          'unrolled loop by a factor of '
  - UnrollCount:     '2'
  - String:          ' with run-time trip count'
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeLibcall
DebugLoc:        { File: t.c, Line: 4, Column: 44 }
Function:        c
Args:
  - String:          'loop not vectorized: '
  - String:          call instruction cannot be vectorized
...
--- !Analysis
Pass:            loop-vectorize
Name:            CantVectorizeInstruction
DebugLoc:        { File: t.c, Line: 4, Column: 27 }
Function:        c
Args:
  - String:          'loop not vectorized: '
  - String:          instruction cannot be vectorized
...
--- !Missed
Pass:            loop-vectorize
Name:            MissedDetails
DebugLoc:        { File: t.c, Line: 4, Column: 27 }
Function:        c
Args:
  - String:          loop not vectorized
...
--- !Missed
Pass:            slp-vectorizer
Name:            NotBeneficial
Function:        c
Args:
  - String:          'List vectorization was possible but not beneficial with cost '
  - Cost:            '0'
  - String:          ' >= '
  - Treshold:        '0'
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: t.c, Line: 2, Column: 0 }
Function:        a
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function'
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: t.c, Line: 3, Column: 0 }
Function:        b
Args:
  - NumStackBytes:   '0'
  - String:          ' stack bytes in function'
...
--- !Analysis
Pass:            prologepilog
Name:            StackSize
DebugLoc:        { File: t.c, Line: 4, Column: 0 }
Function:        c
Args:
  - NumStackBytes:   '24'
  - String:          ' stack bytes in function'
...
