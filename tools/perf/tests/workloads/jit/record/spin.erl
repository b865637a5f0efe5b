%% SPDX-License-Identifier: GPL-2.0
%% Spends half a second of CPU time in outer > middle > leaf.
-module(spin).
-export([main/0]).

-spec leaf(integer(), non_neg_integer()) -> integer().
leaf(X, 0) -> X;
leaf(X, I) -> leaf((X * 31 + I) rem 999983, I - 1).

-spec middle(integer()) -> integer().
middle(X) -> leaf(X, 20000) + 1.

-spec outer(integer(), non_neg_integer()) -> integer().
outer(X, End) ->
    case statistics(runtime) of
        {Now, _} when Now >= End -> X;
        _ -> outer(middle(X), End)
    end.

-spec main() -> no_return().
main() ->
    {Start, _} = statistics(runtime),
    io:format("ready ~p~n", [outer(1, Start + 500)]),
    halt().
