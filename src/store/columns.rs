//! How ids, times, words and JSON go in and out of columns.

use std::fmt::Display;
use std::str::FromStr;

use jiff::Timestamp;
use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Params, Row, RowIndex, ToSql};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Db;
use crate::error::Result;

/// The present, to the millisecond, which is what the store keeps.
pub fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now)
}

/// Always three decimals, so that times sort as text.
pub(super) fn stamp(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// A column that holds JSON.
pub(super) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
        let json = serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
        column.assign_transient_text(json)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(|error| FromSqlError::Other(error.into()))
    }
}

macro_rules! id_columns {
    ($($name:ident),+) => {$(
        impl ToSql for crate::model::$name {
            fn to_sql(&self, column: Assign<'_>) -> rusqlite::Result<()> {
                str::to_sql(self, column)
            }
        }

        impl FromSql for crate::model::$name {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                value.as_str().map(Self::from)
            }
        }
    )+};
}

id_columns!(CheckpointId, CommentId, DeliveryId, ObjectiveId, ProjectId, RationaleId, TicketId, VerdictId);

struct Parsed<T>(T);

impl<T: FromStr<Err: Display>> FromSql for Parsed<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value
            .as_str()?
            .parse()
            .map(Parsed)
            .map_err(|error: T::Err| FromSqlError::Other(error.to_string().into()))
    }
}

pub(super) trait Columns {
    /// A time or a word.
    fn parsed<T: FromStr<Err: Display>>(&self, column: impl RowIndex) -> rusqlite::Result<T>;
    fn parsed_or_null<T: FromStr<Err: Display>>(&self, column: impl RowIndex) -> rusqlite::Result<Option<T>>;
    fn json<T: DeserializeOwned>(&self, column: impl RowIndex) -> rusqlite::Result<T>;
    fn json_or_null<T: DeserializeOwned>(&self, column: impl RowIndex) -> rusqlite::Result<Option<T>>;
    fn count(&self, column: impl RowIndex) -> rusqlite::Result<usize>;
}

impl Columns for Row<'_> {
    fn parsed<T: FromStr<Err: Display>>(&self, column: impl RowIndex) -> rusqlite::Result<T> {
        Ok(self.get::<_, Parsed<T>>(column)?.0)
    }

    fn parsed_or_null<T: FromStr<Err: Display>>(&self, column: impl RowIndex) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Parsed<T>>>(column)?.map(|parsed| parsed.0))
    }

    fn json<T: DeserializeOwned>(&self, column: impl RowIndex) -> rusqlite::Result<T> {
        Ok(self.get::<_, Json<T>>(column)?.0)
    }

    fn json_or_null<T: DeserializeOwned>(&self, column: impl RowIndex) -> rusqlite::Result<Option<T>> {
        Ok(self.get::<_, Option<Json<T>>>(column)?.map(|json| json.0))
    }

    fn count(&self, column: impl RowIndex) -> rusqlite::Result<usize> {
        Ok(self.get::<_, u32>(column)? as usize)
    }
}

impl Db<'_> {
    /// Runs a statement, and says how many rows it changed.
    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.0.prepare_cached(sql)?.execute(params)?)
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<_>>()?)
    }

    /// The first row, if there is one.
    pub(super) fn row<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.0.prepare_cached(sql)?.query_map(params, read)?.next().transpose()?)
    }
}
