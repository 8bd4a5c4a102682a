// The library's metrics, by name.
import type { cdist } from "@gpuarray/core";

export type MetricName = Extract<NonNullable<Parameters<typeof cdist>[2]>["metric"], string>;

/** Whether each is greater for rows that are more alike. The type keeps the list complete. */
const IS_SIMILARITY: Readonly<Record<MetricName, boolean>> = {
  euclidean: false,
  sqeuclidean: false,
  manhattan: false,
  chebyshev: false,
  cosine: false,
  hamming: false,
  jaccard: false,
  unequalCount: false,
  cosineSimilarity: true,
  dot: true,
};

export const METRIC_NAMES = Object.keys(IS_SIMILARITY) as MetricName[];

export const isSimilarity = (metric: MetricName): boolean => IS_SIMILARITY[metric];

/** Why finite points can be at no finite distance. Only jaccard and the cosines divide. */
export const whyUndefined = (metric: MetricName): string =>
  metric === "jaccard"
    ? "That metric is for numbers that are not negative."
    : "A row of zeros has no direction: remove it, or use another metric.";
