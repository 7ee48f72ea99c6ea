/*! Includes d3-hierarchy (ISC licence). Copyright 2010-2026 Mike Bostock. Permission to use, copy, modify, and/or
distribute this software for any purpose with or without fee is hereby granted, provided that the above copyright
notice and this permission notice appear in all copies. */
import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from 'd3-hierarchy';
import { sumOf } from '../../../util/collections.ts';
import type { Item } from './data.ts';

/** One item, or several small ones folded together. */
interface Tile {
  readonly items: readonly Item[];
  readonly children?: readonly Tile[] | undefined;
}

export type Placed = HierarchyRectangularNode<Tile>;

export const HEADER = 19;
/** In square pixels. These bound the number of tiles by the size of the map, however large the repository is. */
const SMALLEST_TILE = 190;
const SMALLEST_OPEN_FOLDER = 5200;

/** In pixels, with the gap beside it. */
const THINNEST_TILE = 10;
const MOST_WIDENINGS = 60;

const squarify = treemapSquarify.ratio(1.2);

/** The last row of a treemap can be thinner than a pixel, and a deny there would not show. So thin tiles get more weight. */
function tileVisibly(parent: Placed, x0: number, y0: number, x1: number, y1: number): void {
  const children = (parent.children ?? []) as (Placed & { value: number })[];
  for (let round = 0; round < MOST_WIDENINGS; round++) {
    squarify(Object.assign(parent, { value: sumOf(children, ({ value }) => value) }), x0, y0, x1, y1);
    const thin = children.filter((tile) => Math.min(tile.x1 - tile.x0, tile.y1 - tile.y0) < THINNEST_TILE);
    if (thin.length === 0 || thin.length === children.length) return;
    for (const tile of thin) tile.value *= 1.25;
  }
}

const weightOf = ({ items }: Tile): number => sumOf(items, ({ weight }) => weight);

function tilesIn({ children }: Item, scale: number): Tile[] {
  const small = children.filter(({ weight }) => weight * scale < SMALLEST_TILE);
  const folded = small.length > 1 ? small : [];
  const tiles = children.slice(0, children.length - folded.length).map((item) => ({
    items: [item],
    children: !item.file && item.weight * scale >= SMALLEST_OPEN_FOLDER ? tilesIn(item, scale) : undefined,
  }));
  return folded.length > 0 ? [...tiles, { items: folded }] : tiles;
}

/** The tiles below a folder, each before those inside it. */
export function layOut(folder: Item, width: number, height: number): Placed[] {
  const tree = hierarchy<Tile>({ items: [folder], children: tilesIn(folder, (width * height) / folder.weight) });
  const top = treemap<Tile>()
    .tile(tileVisibly)
    .size([width, height])
    .round(true)
    .paddingInner(({ depth }) => (depth === 0 ? 4 : 1))
    .paddingOuter(({ depth }) => (depth === 0 ? 0 : 3))
    .paddingTop(({ depth }) => (depth === 0 ? 0 : HEADER))(tree.sum((tile) => (tile.children ? 0 : weightOf(tile))));
  const placed: Placed[] = [];
  top.eachBefore((node) => {
    if (node === top) return;
    // A sliver has no room for both a name and contents.
    if (node.x1 - node.x0 < 40 || node.y1 - node.y0 < 2 * HEADER) node.children = undefined;
    placed.push(node);
  });
  return placed;
}
