"""Spark's answers to queries and expressions, as text. Each call has a session of its own, in the zone that it names."""

from pyspark.sql import SparkSession


def session_in(zone):
    session = SparkSession.active().newSession()
    session.conf.set("spark.sql.session.timeZone", zone)
    session._jvm.SparkSession.setActiveSession(session._jsparkSession)
    return session


def cause_of(error):
    return str(getattr(error, "java_exception", error)).strip().split("\n")[0][:300]


def as_text(column, type_name):
    return f"hex({column})" if type_name == "binary" else f"CAST({column} AS STRING)"


def built_in_functions():
    """Each function's name, with the text of its own examples."""
    session = session_in("UTC")
    names = [row[0] for row in session.sql("SHOW SYSTEM FUNCTIONS").collect()]
    described = (session.sql(f"DESCRIBE FUNCTION EXTENDED `{name}`").collect() for name in names)
    return [[name, "\n".join(row[0] for row in rows)] for name, rows in zip(names, described)]


def answer_queries(queries, zone):
    session = session_in(zone)

    def answer(query):
        try:
            frame = session.sql(query)
            types = [field.dataType().simpleString() for field in frame._jdf.schema().fields()]
            columns = [f"c{at}" for at in range(len(types))]
            rows = frame.toDF(*columns).selectExpr(*map(as_text, columns, types)).collect()
            return {"types": types, "rows": [list(row) for row in rows]}
        except Exception as error:
            return {"error": cause_of(error)}

    return [answer(query) for query in queries]


def answer_expressions(table, expressions, zone):
    """Evaluates each expression on each row apart, so that a row's error does not hide the other rows' values."""
    session = session_in(zone)
    interpreted = session._jvm.org.apache.spark.sql.catalyst.expressions.InterpretedProjection
    source = session.sql(table)
    rows = list(source._jdf.queryExecution().executedPlan().executeCollect())
    # Over local rows, the optimizer would evaluate the expression itself.
    source.localCheckpoint().createOrReplaceTempView("judged")

    def cell(projections, row):
        try:
            for projection in projections:
                row = projection.apply(row)
            return None if row.isNullAt(0) else row.getUTF8String(0).toString()
        except Exception as error:
            return {"error": cause_of(error)}

    def answer(expression):
        try:
            type_name = session.sql(f"SELECT {expression} FROM judged")._jdf.schema().fields()[0].dataType().simpleString()
            frame = session.sql(f"SELECT {as_text(f'({expression})', type_name)} FROM judged")
            plan, projections = frame._jdf.queryExecution().optimizedPlan(), []
            # A subexpression that is used twice may have a projection of its own.
            while plan.children().nonEmpty():
                projections.insert(0, interpreted(plan.projectList(), plan.child().output()))
                plan = plan.child()
            return {"type": type_name, "cells": [cell(projections, row) for row in rows]}
        except Exception as error:
            return {"error": cause_of(error)}

    return [answer(expression) for expression in expressions]


CALLS = (built_in_functions, answer_queries, answer_expressions)

if __name__ == "__main__":
    import spark
    from serve import serve

    serve(*spark.CALLS, *CALLS)
