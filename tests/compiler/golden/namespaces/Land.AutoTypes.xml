<Types Namespace="Land">
    <Enum Name="Kind">
        <Value Name="Cart"/>
    </Enum>
</Types>
