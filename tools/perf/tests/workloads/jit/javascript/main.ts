// SPDX-License-Identifier: GPL-2.0
import { Basket, step, type Priced } from './pricing.ts';

declare const process: { cpuUsage(): { user: number } };

export function run(basket: Priced): number {
	let x = 0.5;
	for (let i = 0; i < 20000; i++)
		x = basket.total(step(x));
	return x;
}

export function work(): void {
	const basket = new Basket(), end = process.cpuUsage().user + 700000;
	while (process.cpuUsage().user < end)
		run(basket);
}

work();
