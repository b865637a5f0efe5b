// SPDX-License-Identifier: GPL-2.0
// inlined.js in TypeScript. Its types take lines that the generated code does not have.

export interface Priced {
	total(x: number): number;
}

type Step = (x: number) => number;

const divisors: Float64Array = new Float64Array([1.0001, 1.0003]);

function mix<T extends number>(x: T): number {
	return x / divisors[0] / divisors[1] / divisors[0] / divisors[1] + 1; // MIX
}

export const step: Step = (x) => mix(x);

export class Basket implements Priced {
	private fold(x: number): number {
		return x / divisors[1] / divisors[0] / divisors[1] / divisors[0] + 2; // FOLD
	}

	total(x: number): number {
		return this.fold(x);
	}
}
