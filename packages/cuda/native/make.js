import { buildAddon } from "@gpuarray/core/build-addon";

buildAddon("cuda");
