%% SPDX-License-Identifier: GPL-2.0
%% Spends its time in outer > middle > leaf.
-module(spin).
-export([main/0]).

-spec leaf(integer(), non_neg_integer()) -> integer().
leaf(X, 0) -> X;
leaf(X, I) -> leaf((X * 31 + I) rem 999983, I - 1).

-spec middle(integer()) -> integer().
middle(X) -> leaf(X, 20000) + 1.

-spec outer(integer(), non_neg_integer()) -> integer().
outer(X, 0) -> X;
outer(X, I) -> outer(middle(X), I - 1).

-spec main() -> no_return().
main() ->
    io:format("ready ~p~n", [outer(1, 4000)]),
    halt().
