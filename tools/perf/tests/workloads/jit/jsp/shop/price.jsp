<%-- SPDX-License-Identifier: GPL-2.0 --%>
<%!
public static int mix(int x) {
    for (int i = 0; i < 20000; i++) x = (x * 31 + i) % 999983; // hot
    return x;
}
%>
<p><%= mix(1) %></p>
