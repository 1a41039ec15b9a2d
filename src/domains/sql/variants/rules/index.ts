import type { VariantRule } from "../variant-rule.js";
import { addAggregate, dropAggregate, replaceAggregate, swapMinMax, toggleNullCounting } from "./aggregates.js";
import {
  dropRounding,
  toggleNumericCast,
  togglePercentage,
  useIntegerDivision,
  useRealDivision,
} from "./arithmetic.js";
import { addColumn, dropColumn, replaceColumn, splitConcatenation, toggleSelectStar } from "./columns.js";
import {
  changeSetOperator,
  convertCompoundToKeyFilter,
  convertSubqueryFilterToCompound,
  mergeCompoundConditions,
  splitConditionsIntoIntersect,
} from "./compounds.js";
import {
  changeComparisonOperator,
  convertInequalityToAntiJoin,
  dropFilter,
  includeWholeEndDate,
  regroupConditions,
  swapAndOr,
  toggleBoundInclusivity,
} from "./conditions.js";
import {
  addDistinct,
  convertJoinToSemiJoin,
  convertSemiJoinToJoin,
  countDistinctKeys,
  dropDistinct,
  toggleDistinctAggregate,
  toggleUnionAll,
} from "./duplicates.js";
import { addGrouping, addKeyToGroupBy, dropGrouping, groupBySelectedColumns } from "./grouping.js";
import {
  addIntermediateJoin,
  addJoin,
  changeJoinColumns,
  dropJoin,
  replaceForeignKeyWithLabel,
  replaceTable,
} from "./joins.js";
import { toggleSubstringMatch, useColumnContainingValue, useStoredSpelling } from "./literals.js";
import { coalesceSumToZero, excludeNullSortKeys, excludeNullsFromNotIn, includeNullRows } from "./nulls.js";
import { addLimit, dropLimit, reverseSortOrder } from "./ordering.js";
import { convertToInnerJoin, convertToOuterJoin, countMatchedRows, includeEmptyGroups } from "./outer-joins.js";
import { excludeSoftDeletedRows } from "./soft-deletes.js";
import {
  changeRankingFunction,
  convertEqualsToIn,
  convertMinMaxToTopRow,
  includeAllTies,
  limitToOneTiedRow,
} from "./ties.js";

export const VARIANT_RULES: VariantRule[] = [
  swapMinMax,
  replaceAggregate,
  toggleNullCounting,
  dropAggregate,
  addAggregate,
  useRealDivision,
  useIntegerDivision,
  dropRounding,
  togglePercentage,
  toggleNumericCast,
  excludeNullSortKeys,
  excludeNullsFromNotIn,
  includeNullRows,
  coalesceSumToZero,
  dropColumn,
  addColumn,
  replaceColumn,
  toggleSelectStar,
  splitConcatenation,
  convertCompoundToKeyFilter,
  convertSubqueryFilterToCompound,
  changeSetOperator,
  mergeCompoundConditions,
  splitConditionsIntoIntersect,
  toggleBoundInclusivity,
  includeWholeEndDate,
  changeComparisonOperator,
  dropFilter,
  excludeSoftDeletedRows,
  swapAndOr,
  regroupConditions,
  convertInequalityToAntiJoin,
  addKeyToGroupBy,
  groupBySelectedColumns,
  addGrouping,
  dropGrouping,
  dropJoin,
  addJoin,
  replaceForeignKeyWithLabel,
  changeJoinColumns,
  addIntermediateJoin,
  replaceTable,
  useStoredSpelling,
  useColumnContainingValue,
  toggleSubstringMatch,
  reverseSortOrder,
  dropLimit,
  addLimit,
  convertToOuterJoin,
  convertToInnerJoin,
  countMatchedRows,
  includeEmptyGroups,
  addDistinct,
  dropDistinct,
  toggleDistinctAggregate,
  countDistinctKeys,
  toggleUnionAll,
  convertJoinToSemiJoin,
  convertSemiJoinToJoin,
  includeAllTies,
  limitToOneTiedRow,
  convertMinMaxToTopRow,
  convertEqualsToIn,
  changeRankingFunction,
];
