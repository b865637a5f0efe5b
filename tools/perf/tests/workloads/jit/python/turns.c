// SPDX-License-Identifier: GPL-2.0
/* The two C functions of turns.py. They differ, so that the compiler does not make them one. */
void spin_first(int count);
void spin_second(int count);

static volatile unsigned int sink;

void spin_first(int count)
{
	while (count--)
		sink = sink * 3 + 1;
}

void spin_second(int count)
{
	while (count--)
		sink = sink * 5 + 1;
}
