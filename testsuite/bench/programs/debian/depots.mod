# For glpsol: which depots to open, and which of them is to serve each shop, at the least cost.
# Most of the job is to translate the model, presolve it and run the simplex method.
param size;
set Depots := 1 .. 40;
set Shops := 1 .. floor(1.4 * size) + 1;
param rent{d in Depots} := 900 + (d * 7919) mod 601;
param distance{d in Depots, s in Shops} :=
    sqrt(((d * 37) mod 101 - (s * 53) mod 103)^2 + ((d * 71) mod 107 - (s * 29) mod 109)^2);

var open{Depots} >= 0, <= 1;
var serves{Depots, Shops} >= 0;

minimize cost: sum{d in Depots} (rent[d] * open[d] + sum{s in Shops} distance[d, s] * serves[d, s]);
subject to served{s in Shops}: sum{d in Depots} serves[d, s] = 1;
subject to only_if_open{d in Depots, s in Shops}: serves[d, s] <= open[d];
end;
