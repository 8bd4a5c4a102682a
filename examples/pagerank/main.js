// PageRank on a generated web in which a few pages get most of the links, so a few rows are huge.
//
//   node examples/pagerank/main.js [backend]
import { jit, take, topk } from "@gpuarray/core";
import { fromCoo, gmres } from "@gpuarray/sparse";

const [PAGES, LINKS, DAMPING, STEPS] = [20_000, 200_000, 0.85, 30];

const { openDevice } = await import(`@gpuarray/${process.argv[2] ?? "cpu"}`);
const device = await openDevice();

const { sources, targets, ones } = device.scope(() => {
  const random = device.random({ seed: 1 });
  const pagesAt = (fractions) => fractions.mul(PAGES).astype("int32");
  return {
    sources: pagesAt(random.uniform(LINKS)),
    targets: pagesAt(random.uniform(LINKS).pow(4)),
    ones: device.ones(LINKS),
  };
});

// Row i has the links to page i. Dividing by the sums of the columns shares out each page's rank.
const links = await fromCoo(targets, sources, ones, { shape: [PAGES, PAGES] });
const shares = device.scope(() =>
  links.withData(links.data.div(take(links.sum({ axis: 0 }), links.indices))),
);

// A surfer follows a link, or else jumps to any page.
const surf = jit((rank) => {
  const followed = shares.matmul(rank).mul(DAMPING);
  rank.assign(followed.add(followed.sum().neg().add(1).div(PAGES)));
});
const rank = device.full(PAGES, 1 / PAGES);
for (let step = 0; step < STEPS; step++) surf(rank);

const best = topk(rank, 5);
const inbound = device.scope(() => take(links.sum({ axis: 1 }), best.indices));
const [pages, ranks, counts] = await Promise.all(
  [best.indices, best.values, inbound].map((x) => x.toArray()),
);
for (const [i, page] of pages.entries())
  console.log(`page ${page}: ${counts[i]} links, rank ${ranks[i].toFixed(5)}`);
console.log(`The ranks add up to ${(await rank.sum().item()).toFixed(5)}.`);

// The ranks are also proportional to the solution of (I − damping · shares) x = 1.
const system = (x) => x.sub(shares.matmul(x).mul(DAMPING));
const { x, iterations } = await gmres(system, device.ones(PAGES), { rtol: 1e-4 });
const gap = await device.scope(() => x.div(x.sum()).sub(rank).abs().sum()).item();
console.log(
  `GMRES took ${iterations} steps, and its ranks differ by ${gap.toExponential(1)} in all.`,
);
device.dispose();
