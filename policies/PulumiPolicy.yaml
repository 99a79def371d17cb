runtime: nodejs
description: Catches a bad teardown when the stack is written
