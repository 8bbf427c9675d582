<Types Namespace="Game">
    <Struct Name="property">
        <Field Type="value" Name="A"/>
        <Field Type="self" Name="B"/>
        <Field Type="Final" Name="C"/>
    </Struct>
    <Enum Name="value">
        <Value Name="One"/>
    </Enum>
    <Enum Name="self">
        <Value Name="One"/>
    </Enum>
    <Enum Name="slot">
        <Value Name="One"/>
    </Enum>
    <Enum Name="frozenset">
        <Value Name="One"/>
    </Enum>
    <Enum Name="Final">
        <Value Name="One"/>
    </Enum>
    <Constant Name="Limit" Type="int" Value="1"/>
</Types>
